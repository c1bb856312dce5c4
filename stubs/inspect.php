<?php

declare(strict_types=1);

namespace ZvalScope;

/** Any failure other than a bad argument. Its message names the cause. */
final class Exception extends \Exception
{
}

/**
 * Describes a value, and the variable, element or property that was passed, as they were just before the call.
 *
 * @phpstan-impure
 */
function inspect(mixed $value): Zval
{
}

/**
 * How many holders the value had just before the call.
 *
 * @return int<0, max>|null 0 for a temporary; null for a scalar, an interned string or an immutable array
 * @phpstan-impure
 */
function refcount(mixed $value): ?int
{
}

/**
 * Whether both are the very same string, array, object or resource in memory.
 *
 * @phpstan-impure
 */
function shares(mixed $a, mixed $b): bool
{
}

/**
 * Prints a value as a tree, with counts, sizes, and a mark on whatever is shared.
 *
 * @param int<0, max> $depth How many levels of arrays and objects show their contents
 */
function dump(mixed $value, int $depth = 3): void
{
}

/**
 * The caller's variables together, so that sharing shows.
 *
 * @param int<0, max> $depth How many levels of arrays and objects show their contents
 * @phpstan-impure
 */
function scope(int $depth = 3): Graph
{
}

/** A value, seen through any reference. It does not keep the value alive. */
final class Zval implements \Stringable
{
    /** @var 'null'|'bool'|'int'|'float'|'string'|'array'|'object'|'resource' */
    public readonly string $type;
    /** As the engine stores them: 1 is refcounted, 2 is collectable. */
    public readonly int $typeFlags;
    public readonly bool $isRefcounted;
    /** The cycle collector follows it: a counted array, or an object. */
    public readonly bool $isCollectable;
    /** Copied on write when it is shared: a string or an array. */
    public readonly bool $isCopyable;
    /** A string that is stored once and not counted. */
    public readonly bool $isInterned;
    /** An array that is stored once and not counted. */
    public readonly bool $isImmutable;
    /** Allocated outside the request's heap. */
    public readonly bool $isPersistent;
    /** As refcount() gives it. */
    public readonly ?int $refcount;
    /** Null for a scalar, which lives in its slot. */
    public readonly ?int $address;
    /** Allocated for this value itself, rounded as the allocator rounds. */
    public readonly int $bytes;
    /** Whether the caller's slot is IS_REFERENCE. Null where no slot can be identified. */
    public readonly ?bool $isReference;
    public readonly ?Reference $reference;
    /** Null for a scalar. */
    public readonly ?Gc $gc;
    public readonly ?ArrayLayout $array;
    public readonly ?ObjectInfo $object;

    public function __toString(): string
    {
    }
}

/** The IS_REFERENCE wrapper between a slot and its value. */
final class Reference
{
    /** How many slots are bound together. 1 is a leftover that binds nothing. */
    public readonly int $refcount;
    public readonly int $address;
    /** @var list<string> The typed properties that constrain it, as 'Class::$property' */
    public readonly array $typeSources;
}

/** What a value's header says to the cycle collector. */
final class Gc
{
    /** GC_FLAGS, as the engine stores them. */
    public readonly int $flags;
    /** In the buffer of possible roots of cycles. */
    public readonly bool $isBuffered;
    /** Null unless it is buffered, and from 524,288 on, where the engine no longer stores the exact place. */
    public readonly ?int $rootIndex;
    /** @var 'black'|'white'|'grey'|'purple' */
    public readonly string $color;
}

final class ArrayLayout
{
    public readonly int $count;
    /** Slots in use, holes included. */
    public readonly int $used;
    /** Slots in all. An empty array allocates them at its first write. */
    public readonly int $capacity;
    /** Stored without keys or a hash index. */
    public readonly bool $isPacked;
}

final class ObjectInfo
{
    /** @var class-string */
    public readonly string $class;
    /** As spl_object_id() gives it. */
    public readonly int $handle;
    /** Its destructor has been called, or will not be. */
    public readonly bool $isDestructed;
    public readonly bool $isWeaklyReferenced;
}

/** A picture of some variables. It keeps none of their values alive. */
final class Graph implements \Stringable
{
    /** A tree like that of dump(). */
    public function text(): string
    {
    }

    /** A standalone drawing of boxes and arrows. */
    public function svg(): string
    {
    }

    public function json(): string
    {
    }

    public function __toString(): string
    {
    }
}
