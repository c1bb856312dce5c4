<?php

declare(strict_types=1);

namespace ZvalScope\PHPUnit;

use PHPUnit\Framework\Assert;
use WeakReference;

use function ZvalScope\{holders, snapshot, trace_copies};

/** Assertions about memory. A failure names the holders or the lines to blame. */
trait MemoryAssertions
{
    /**
     * Sets the variable to null, and asserts that this frees its object at once, without the cycle collector.
     *
     * @param-out null $variable
     */
    public static function assertFreedOnRelease(?object &$variable, string $message = ''): void
    {
        if ($variable === null) {
            Assert::fail(ltrim("$message\nThe variable holds no object to release."));
        }
        $object = WeakReference::create($variable);
        $variable = null;
        self::assertFreed($object, $message);
    }

    /**
     * Asserts that the object is gone. Garbage that waits for the cycle collector is not.
     *
     * @param WeakReference<object> $object
     */
    public static function assertFreed(WeakReference $object, string $message = ''): void
    {
        $problem = null;
        if ($object->get() !== null) {
            $class = get_debug_type($object->get());
            $problem = "the $class was freed. It is held by:\n  " . implode("\n  ", holders($object->get()));
        }
        self::concludeAboutMemory($problem, $message);
    }

    /**
     * Asserts that all that the work drops, its result too, is freed without the cycle collector.
     *
     * @param callable(): mixed $work
     */
    public static function assertNoGarbageCycles(callable $work, string $message = ''): void
    {
        $wasEnabled = gc_enabled();
        // PHP keeps no record of possible cycles until the collector has been on once.
        gc_enable();
        self::collectAllCycles();
        // A run that starts by itself would destroy the evidence.
        gc_disable();
        try {
            $work();
            $cycles = snapshot()->cycles();
        } finally {
            if ($wasEnabled) {
                gc_enable();
            }
        }
        $problem = $cycles ? "the work leaves no garbage cycles. It left:\n" . implode("\n", $cycles) : null;
        self::concludeAboutMemory($problem, $message);
    }

    /**
     * Asserts that once the work has warmed up, repeating it leaves no more behind than `$toleratedBytes` in all.
     *
     * @param callable(): mixed $work
     * @param positive-int $runs
     * @param non-negative-int $warmUps Runs that may fill caches and load classes
     */
    public static function assertHeapDoesNotGrow(
        callable $work,
        int $runs = 100,
        int $warmUps = 3,
        int $toleratedBytes = 0,
        string $message = '',
    ): void {
        if ($runs < 1) {
            throw new \ValueError('$runs must be at least 1');
        }
        self::repeatAndCollect($work, $warmUps);
        $before = snapshot();
        self::repeatAndCollect($work, $runs);
        $growth = snapshot()->since($before);
        $problem = "$runs runs grow the heap by at most $toleratedBytes bytes.\n$growth";
        self::concludeAboutMemory($growth->bytes > $toleratedBytes ? $problem : null, $message);
    }

    /**
     * Asserts that the work copies at most this many bytes of arrays and strings. Needs `zvalscope.trace_copies=1`.
     *
     * @param callable(): mixed $work
     */
    public static function assertCopiesAtMost(int $bytes, callable $work, string $message = ''): void
    {
        $copies = trace_copies($work);
        $problem = $copies->bytes > $bytes ? "the work copies at most $bytes bytes.\n$copies" : null;
        self::concludeAboutMemory($problem, $message);
    }

    private static function repeatAndCollect(callable $work, int $times): void
    {
        for (; $times > 0; $times--) {
            $work();
        }
        self::collectAllCycles();
    }

    /** Destructors that one run calls can leave garbage for the next. */
    private static function collectAllCycles(): void
    {
        while (gc_collect_cycles() > 0) {
            continue;
        }
    }

    private static function concludeAboutMemory(?string $problem, string $message): void
    {
        if ($problem !== null) {
            Assert::fail(trim("$message\nFailed asserting that $problem"));
        }
        // Counts as one assertion.
        Assert::assertNull($problem);
    }
}
