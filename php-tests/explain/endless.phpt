--TEST--
zvalscope explain refuses an endless loop at the limit of statements
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip under valgrind the limit of time comes first'); ?>
--FILE--
<?php
require __DIR__ . '/../verify/command.inc';
command(['explain', '-'], '<?php while (true) { $a = 1; }');
?>
--EXPECT--
stderr: zvalscope: -: stopped on line 1: the script runs over 2,000,000 statements, perhaps without end
status 2
