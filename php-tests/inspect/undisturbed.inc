<?php

// Looking changes nothing: for each kind of value, in each kind of slot, with each function.

use function ZvalScope\{dump, inspect, refcount, scope, shares};

require __DIR__ . '/../check.inc';

final class Loud
{
    public static int $calls = 0;
    public static $shared;
    public $open;
    public int $unset;
    private $closed = [1];

    public function __debugInfo() { self::$calls++; return []; }
    public function __get($name) { self::$calls++; }
    public function __isset($name) { self::$calls++; return false; }
    public function __toString() { self::$calls++; return ''; }
}

enum Suit { case Hearts; }

function generator(array $held): Generator { yield $held; }

function suspended(): Fiber
{
    $fiber = new Fiber(function () { $held = range(1, 3); Fiber::suspend(); });
    $fiber->start();
    return $fiber;
}

$makers = [
    'null' => fn () => null,
    'int' => fn () => mt_rand(),
    'float' => fn () => mt_rand() / 7,
    'interned string' => fn () => 'literal',
    'binary string' => fn () => random_bytes(300),
    'empty array' => fn () => [],
    'literal array' => fn () => [1, [2, 'three']],
    'list' => fn () => range(1, 1000),
    'map' => fn () => [uniqid() => new Loud(), 7 => [new Loud()]],
    'array with holes' => function () { $a = range(1, 9); unset($a[3], $a[4]); return $a; },
    'array in itself' => function () { $a = [1]; $a[] = &$a; return $a; },
    'object' => fn () => new Loud(),
    'object in itself' => function () { $o = new Loud(); $o->open = $o; return $o; },
    'dynamic object' => fn () => (object) ['a' => range(1, 3)],
    'enum case' => fn () => Suit::Hearts,
    'closure' => function () { $held = new Loud(); return fn () => $held; },
    'generator' => function () { $g = generator(range(1, 3)); $g->current(); return $g; },
    'fiber' => suspended(...),
    'exception' => fn () => new Exception(uniqid()),
    'ArrayObject' => fn () => new ArrayObject([new Loud()]),
    'DateTime' => fn () => new DateTimeImmutable(),
    'SplObjectStorage' => function () { $s = new SplObjectStorage(); $s[new Loud()] = range(1, 3); return $s; },
    'WeakMap' => function () { $m = new WeakMap(); $m[Suit::Hearts] = new Loud(); return $m; },
    'resource' => fn () => fopen('php://memory', 'r'),
    'closed resource' => function () { $r = fopen('php://memory', 'r'); fclose($r); return $r; },
    'result' => fn () => inspect(range(1, 3)),
];

/** What the engine itself says about a value, which includes the count of everything inside it. */
function engine_view(array $slots): string
{
    ob_start();
    debug_zval_dump($slots);
    // Xdebug's profiler holds the file's name once more for each call that it has seen.
    return preg_replace('/(?<=\.inc") refcount\(\d+\)/', '', ob_get_clean());
}

function examine(string $kind, Closure $make, bool $isMeasured): void
{
    $plain = $make();
    $bound = $make();
    $alias = &$bound;
    $array = ['in' => [$make()]];
    $copy = $array;
    $object = new stdClass();
    $object->in = $make();
    Loud::$shared = $make();

    gc_collect_cycles();
    [$roots, $calls] = [gc_status()['roots'], Loud::$calls];
    $memory = memory_get_usage();

    ob_start();
    inspect($plain); inspect($bound); inspect($array['in'][0]); inspect($object->in); inspect(Loud::$shared);
    refcount($plain); refcount($bound); refcount($array['in'][0]); shares($plain, $object->in);
    dump($plain); dump($bound, 9); dump($array['in']); dump($object->in); dump(Loud::$shared);
    ob_end_clean();
    // Results, and what is taken from them, are released by counts that fall without reaching 0.
    $result = inspect($bound);
    $again = $result;
    $part = $result->reference;
    $sources = $part->typeSources;
    $graph = scope();
    $same = $graph;
    $again = $part = $sources = $same = null;
    $rootsWithResults = gc_status()['roots'];
    unset($result, $graph, $again, $part, $sources, $same);

    $grown = memory_get_usage() - $memory;
    if ($isMeasured) {
        check(0, $grown, "$kind: memory");
        check($roots, $rootsWithResults, "$kind: roots");
        check($calls, Loud::$calls, "$kind: user code");
        check([false, true, false], [inspect($plain)->isReference, inspect($bound)->isReference, inspect($array['in'])->isReference], $kind);
        check(true, shares($array, $copy), "$kind: separation");
    }
}

/** Apart from the rest, since debug_zval_dump() leaves property tables behind. */
function counts(string $kind, Closure $make): void
{
    $plain = $make();
    $bound = $make();
    $alias = &$bound;
    $array = ['in' => [$make()]];
    engine_view([$plain, &$bound, $array]);
    $before = engine_view([$plain, &$bound, $array]);
    ob_start();
    inspect($plain); inspect($bound); inspect($array['in'][0]); refcount($plain); shares($plain, $bound);
    dump($plain); dump($bound); dump($array); scope();
    ob_end_clean();
    check($before, engine_view([$plain, &$bound, $array]), "$kind: counts");
}

// PHP keeps some of what the first run of any code allocates.
examine('first', $makers['list'], false);
foreach ($makers as $kind => $make) {
    examine($kind, $make, true);
    counts($kind, $make);
}
echo "$checks checks\n";
