--TEST--
Looking changes no count, buffers no root, keeps no memory and runs no user code
--INI--
pcre.jit=0
--FILE--
<?php require __DIR__ . '/undisturbed.inc';
--EXPECT--
156 checks
