<?php

declare(strict_types=1);

namespace ZvalScope;

/**
 * Copies the shape of the whole heap. The copy lives outside PHP's heap and holds none of its values.
 *
 * @phpstan-impure
 */
function snapshot(): Snapshot
{
}

/**
 * The chains that keep a value alive, shortest first. A value without a refcount has none.
 *
 * @return list<Chain>
 * @phpstan-impure
 */
function holders(mixed $value, int $limit = 10): array
{
}

/**
 * What unsetting this variable, element or property would do, provided that destructors change nothing.
 *
 * @throws \ValueError If the argument is not a slot that can be identified.
 * @phpstan-impure
 */
function predict_unset(mixed $variable): Prediction
{
}

/** Prints as a one-screen report. */
final class Snapshot implements \Stringable
{
    /** The part of memory_get_usage() that the snapshot accounts for. */
    public readonly int $bytes;
    /** The rest, such as the private memory of extensions. */
    public readonly int $unexplainedBytes;
    /** The part of $bytes that only cycles keep alive. */
    public readonly int $garbageBytes;
    /** Buffered roots that no holder leads to, such as cycles of arrays alone. */
    public readonly int $unreachedRoots;

    /** @throws Exception If the file is unreadable, truncated, damaged, foreign or of a newer format. */
    public static function load(string $path): Snapshot
    {
    }

    /**
     * Writes a .heapsnapshot file with mode 0600, whole or not at all.
     *
     * @param bool $withValues Whether to include the first 1,024 bytes of each string. Keys are always included.
     * @throws Exception If the file cannot be written.
     */
    public function save(string $path, bool $withValues = false): void
    {
    }

    /** @return list<TypeTotal> Most bytes first. */
    public function types(): array
    {
    }

    /** @return list<Node> By retained size. */
    public function largest(int $limit = 20): array
    {
    }

    /**
     * The objects for which `instanceof $class` holds, garbage included.
     *
     * @return list<Node> By retained size.
     */
    public function instancesOf(string $class): array
    {
    }

    /** @return list<Cycle> The garbage that only the collector frees, largest first. */
    public function cycles(): array
    {
    }

    /** What grew between an earlier snapshot and this one. */
    public function since(Snapshot $earlier): Growth
    {
    }

    public function __toString(): string
    {
    }
}

/** A value in a snapshot. */
final class Node implements \Stringable
{
    /** A class, or "array", "string", "reference" or "resource". */
    public readonly string $name;
    public readonly ?int $refcount;
    /** Allocated for the value itself, with its tables and the keys that only it holds. */
    public readonly int $bytes;
    /** With every value that can be reached only through it. */
    public readonly int $retainedBytes;
    public readonly bool $isGarbage;

    /** @return list<Chain> Shortest first. */
    public function holders(int $limit = 10): array
    {
    }

    /** The first 1,024 bytes of a string; null for other values, and in a file saved without values. */
    public function value(): ?string
    {
    }

    public function __toString(): string
    {
    }
}

final class TypeTotal
{
    public readonly string $name;
    public readonly int $count;
    public readonly int $bytes;
    /** What its instances retain, with an instance inside another counted once. */
    public readonly int $retainedBytes;
}

/** A way from a root to a value. Prints as its path. */
final class Chain implements \Stringable
{
    /** Close to PHP: Lookup::$memo['job-1']->value. What PHP has no syntax for is in braces. */
    public readonly string $path;
    /** How many steps it has. */
    public readonly int $length;
    /** It starts at a hold that a refcount shows, but that no known holder accounts for. */
    public readonly bool $isUnknown;
    /** It passes through the value itself, as a child's pointer to its parent does. */
    public readonly bool $isBackPointer;

    public function __toString(): string
    {
    }
}

/** Garbage values that all lead to each other. Prints the ring and where to cut it. */
final class Cycle implements \Stringable
{
    /** @var list<Node> */
    public readonly array $members;
    /** The members, and what only they hold. */
    public readonly int $retainedBytes;
    /** @var list<string> The kinds of edge without which it would be no cycle, such as "Page->owner". */
    public readonly array $cuts;
    /** Whether the collector's next run will find it. If not, it has leaked. */
    public readonly bool $isWaiting;

    public function __toString(): string
    {
    }
}

/** Prints its largest group on the first line. */
final class Growth implements \Stringable
{
    /** The change in explained bytes, which may be negative. */
    public readonly int $bytes;
    public readonly int $unexplainedBytes;
    /** @var list<GrowthGroup> Most bytes first. */
    public readonly array $groups;

    public function __toString(): string
    {
    }
}

/** Values of one type that are held in the same way. */
final class GrowthGroup implements \Stringable
{
    /** With [*] where their keys differ. */
    public readonly Chain $chain;
    public readonly string $type;
    /** How many more there are; 0 for containers that grew. */
    public readonly int $count;
    /** With the new values inside the new ones. */
    public readonly int $bytes;

    public function __toString(): string
    {
    }
}

final class Prediction implements \Stringable
{
    /** Freed at once. */
    public readonly int $freedBytes;
    /** Left for the collector, beyond the garbage that there is already. */
    public readonly int $garbageBytes;
    /** @var list<class-string> The classes of the objects whose destructors run at once, in order. */
    public readonly array $destructors;
    /** @var list<class-string> Those whose destructors wait for the collector. */
    public readonly array $deferredDestructors;

    public function __toString(): string
    {
    }
}
