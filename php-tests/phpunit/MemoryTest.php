<?php

use PHPUnit\Framework\TestCase;
use ZvalScope\PHPUnit\MemoryAssertions;

require __DIR__ . '/../../phpunit/src/MemoryAssertions.php';

final class Session
{
    public static array $open = [];
    public ?Session $peer = null;
}

final class MemoryTest extends TestCase
{
    use MemoryAssertions;

    private Session $session;

    public function testFreed(): void
    {
        $session = new Session();
        self::assertFreedOnRelease($session);
        self::assertNull($session);
    }

    public function testFreedWithItsProperty(): void
    {
        $this->session = new Session();
        $weak = WeakReference::create($this->session);
        unset($this->session);
        self::assertFreed($weak);
    }

    public function testAFailureHoldsNothing(): void
    {
        Session::$open['a'] = $session = new Session();
        $weak = WeakReference::create($session);
        try {
            self::assertFreedOnRelease($session);
        } catch (PHPUnit\Framework\AssertionFailedError $failure) {
            Session::$open = [];
        }
        self::assertTrue(isset($failure));
        self::assertFreed($weak);
    }

    public function testNoCyclesThoughEarlierCodeLeftOne(): void
    {
        $old = new Session();
        $old->peer = $old;
        unset($old);
        self::assertNoGarbageCycles(fn () => [new Session(), new Session()]);
        self::assertTrue(gc_enabled());
    }

    public function testNoGrowthFromACacheOrFromCycles(): void
    {
        self::assertHeapDoesNotGrow(function (): void {
            static $cache;
            $cache ??= range(1, 1000);
            $session = new Session();
            $session->peer = $session;
        });
    }

    public function testNoCopies(): void
    {
        $rows = range(1, 1000);
        self::assertCopiesAtMost(0, fn () => array_sum($rows));
    }

    public function testFailsHeld(): void
    {
        Session::$open['job-1'] = $session = new Session();
        self::assertFreedOnRelease($session, 'closing forgets it');
    }

    public function testFailsInACycle(): void
    {
        $session = new Session();
        $session->peer = $session;
        self::assertFreedOnRelease($session);
    }

    public function testFailsWithoutAnObject(): void
    {
        self::assertFreedOnRelease($misspelt);
    }

    public function testFailsCycles(): void
    {
        self::assertNoGarbageCycles(function (): void {
            $session = new Session();
            $session->peer = $session;
            unset($session);
            // Enough possible roots to start a collection.
            for ($i = 0; $i < 30000; $i++) {
                $kept[] = $other = new Session();
            }
        });
    }

    public function testFailsGrowth(): void
    {
        Session::$open = [];
        self::assertHeapDoesNotGrow(fn () => Session::$open[] = new Session());
    }

    public function testFailsCopies(): void
    {
        $rows = range(1, 1000);
        self::assertCopiesAtMost(1024, function () use ($rows): void {
            $rows[] = 0;
        });
    }
}
