--TEST--
Lesson 1: a zval takes 16 bytes, and the count lives in the value
--SKIPIF--
<?php if (PHP_DEBUG || getenv('USE_ZEND_ALLOC') === '0') die("skip needs the allocator of a release build"); ?>
--FILE--
<?php
use function ZvalScope\{inspect};

require __DIR__ . '/../../examples/01-layout.php';

printf("%s %d\n", inspect($number)->type, inspect($number)->bytes);
var_dump(inspect($text)->address === inspect($same)->address, inspect($text)->refcount, inspect($same)->refcount);

// A packed array is a row of zvals, so eight more slots cost eight zvals.
$before = memory_get_usage();
$slots = new SplFixedArray(8);
$small = memory_get_usage() - $before;
$slots->setSize(16);
echo (memory_get_usage() - $before - $small) / 8, " bytes a zval\n";
?>
--EXPECT--
int(42)
string(6) "ababab"
string(6) "ababab"
int 0
bool(true)
int(2)
int(2)
16 bytes a zval
