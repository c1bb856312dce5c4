<?php

declare(strict_types=1);

namespace ZvalScope;

/**
 * Calls $work, and reports the lines that copied arrays and strings meanwhile.
 *
 * @param callable(): mixed $work
 * @throws Exception unless PHP was started with zvalscope.trace_copies=1
 */
function trace_copies(callable $work): CopyReport
{
}

/**
 * Starts a trace. Traces nest, and an outer one includes those inside it.
 *
 * @throws Exception unless PHP was started with zvalscope.trace_copies=1
 */
function start_copy_trace(): void
{
}

/**
 * Ends the latest trace that start_copy_trace() began.
 *
 * @throws Exception if there is none
 * @phpstan-impure
 */
function stop_copy_trace(): CopyReport
{
}

final class CopyReport implements \Stringable
{
    /** @var list<CopySite> Most bytes first */
    public readonly array $sites;
    /** The copies of all sites. */
    public readonly int $count;
    /** The bytes of all sites. */
    public readonly int $bytes;
    /** First writes to empty arrays and small literals, which belong to no site. */
    public readonly int $trivialCount;

    /** The largest sites, each with its line of source. */
    public function text(): string
    {
    }

    public function json(): string
    {
    }

    /** A profile for KCachegrind and callgrind_annotate. */
    public function callgrind(): string
    {
    }

    public function __toString(): string
    {
    }
}

/** The copies that one line made for one cause. Each is measured before the write. */
final class CopySite implements \Stringable
{
    public readonly string $file;
    public readonly int $line;
    /** 'name', 'Class::name', '{closure}' or '{main}'. */
    public readonly string $function;
    /** @var 'array'|'string' */
    public readonly string $kind;
    public readonly int $count;
    /** In all. A string's elements are its bytes. */
    public readonly int $elements;
    /** Allocated for the copies, in all. */
    public readonly int $bytes;
    /** Such as 'element write', '.=', 'sort()' or 'foreach by reference'. */
    public readonly string $cause;
    /** The other holder that forced the copy. Null if none did, or none was found within the budget. */
    public readonly ?string $sharedWith;
    /** Whether the copies keep growing. */
    public readonly bool $isQuadratic;
    /** What usually avoids such a copy, where the pattern is known. */
    public readonly ?string $remedy;

    public function __toString(): string
    {
    }
}
