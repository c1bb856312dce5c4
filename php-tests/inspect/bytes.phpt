--TEST--
Zval::$bytes is what memory_get_usage() loses when the value is freed
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die("skip needs PHP's own allocator");
--FILE--
<?php
require __DIR__ . '/../check.inc';

class None {}
class Three { public $a, $b, $c; }
class Guarded { public $a; public function __get($name) {} }

function measure(string $what, Closure $make): void
{
    $value = $make();
    $bytes = ZvalScope\inspect($value)->bytes;
    $before = memory_get_usage();
    $value = null;
    check($before - memory_get_usage(), $bytes, $what);
}

foreach ([2, 5, 7, 8, 31, 100, 1000, 3047, 3048, 5000, 100_000, 3_000_000] as $size) {
    measure("repeated $size", fn () => str_repeat('s', $size));
    measure("joined $size", fn () => str_repeat('s', $size) . $size);
    measure("formatted $size", fn () => sprintf("%{$size}d", 1));
}
foreach ([1, 8, 9, 100, 1000, 200_000] as $size) {
    measure("list $size", fn () => range(1, $size));
    measure("map $size", fn () => array_fill_keys(range(-$size, -1), 0));
    measure("holes $size", function () use ($size) { $a = range(0, $size); unset($a[0]); return $a; });
}
measure('no properties', fn () => new None());
measure('three properties', fn () => new Three());
measure('magic', fn () => new Guarded());
measure('dynamic', function () { $o = new stdClass(); $o->a = 1; return $o; });
measure('after var_dump', function () { ob_start(); var_dump($o = new Three()); ob_end_clean(); return $o; });
measure('scalar', fn () => mt_rand());
measure('empty array', fn () => []);
echo "$checks checks\n";
--EXPECT--
61 checks
