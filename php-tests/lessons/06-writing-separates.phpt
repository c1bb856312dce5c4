--TEST--
Lesson 6: writing separates
--SKIPIF--
<?php if (PHP_DEBUG || getenv('USE_ZEND_ALLOC') === '0') die("skip needs the allocator of a release build"); ?>
--FILE--
<?php
use function ZvalScope\{inspect, shares};

require __DIR__ . '/../../examples/06-writing-separates.php';

var_dump(shares($a, $b), shares($list, $longer), shares($list, $merged));
echo inspect($a)->refcount, inspect($b)->refcount, inspect($list)->refcount, inspect($longer)->refcount, "\n";
echo inspect(str_repeat('hello2', 1))->bytes, "\n";
?>
--EXPECT--
the new string cost 40 bytes
hello hello! 1000 1001 1001
bool(false)
bool(false)
bool(false)
1111
40
