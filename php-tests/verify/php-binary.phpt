--TEST--
A zvalscope.php_binary that cannot be started is named
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip valgrind hides why a program did not start'); ?>
--INI--
zvalscope.php_binary=/no/such/php
--FILE--
<?php
require __DIR__ . '/command.inc';
show('<?php $a = 1;');
?>
--EXPECT--
exception: cannot start /no/such/php: No such file or directory (os error 2); see zvalscope.php_binary
