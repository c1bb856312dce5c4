--TEST--
Lesson 5: & costs a zend_reference
--SKIPIF--
<?php if (PHP_DEBUG || getenv('USE_ZEND_ALLOC') === '0') die("skip needs the allocator of a release build"); ?>
--FILE--
<?php
use function ZvalScope\{inspect};

require __DIR__ . '/../../examples/05-reference-costs-memory.php';

var_dump(inspect($a)->reference->address === inspect($b)->reference->address);
printf("reference %d, string %d\n", inspect($a)->reference->refcount, inspect($a)->refcount);
printf("the argument stays wrapped, with a count of %d\n", inspect($large)->reference->refcount);
?>
--EXPECT--
& cost 32 bytes
passing cost 0 bytes by value and 32 by reference
bool(true)
reference 2, string 1
the argument stays wrapped, with a count of 1
