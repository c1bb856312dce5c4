--TEST--
Lesson 19: a count of 0 frees at once
--SKIPIF--
<?php if (PHP_DEBUG || getenv('USE_ZEND_ALLOC') === '0') die("skip needs the allocator of a release build"); ?>
--FILE--
<?php
use function ZvalScope\{inspect};

$text = str_repeat('x', 1000);
$bytes = inspect($text)->bytes;
$before = memory_get_usage();
unset($text);
var_dump($before - memory_get_usage() === $bytes, $bytes);

require __DIR__ . '/../../examples/19-myth-freeing-waits.php';
?>
--EXPECT--
bool(true)
int(1280)
one holder left
destroyed
collector runs: 0
