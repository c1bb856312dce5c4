--TEST--
A script that passes memory_limit gets PHP's own message
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs memory_limit'); ?>
--FILE--
<?php
require __DIR__ . '/command.inc';
show("<?php\n\$a = str_repeat('x', 1 << 40);");
?>
--EXPECTF--
exception: stopped on line 2: Allowed memory size of 134217728 bytes exhausted%s(tried to allocate %d bytes)
