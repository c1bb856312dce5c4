--TEST--
Every statement is compared in full again once a large heap is small
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs memory_get_usage()'); ?>
--FILE--
<?php
$verdict = ZvalScope\verify('<?php $large = range(1, 20_000); $n = 0; unset($large); for ($i = 0; $i < 100; $i++) { $n = $i; }');
var_dump($verdict->statements - $verdict->fullComparisons);
?>
--EXPECT--
int(0)
