--TEST--
Looking changes no count, buffers no root, keeps no memory and runs no user code
--FILE--
<?php require __DIR__ . '/undisturbed.inc';
--EXPECT--
156 checks
