--TEST--
Every construct that copies is counted exactly, and none that does not
--INI--
zvalscope.trace_copies=1
--FILE--
<?php require __DIR__ . '/constructs.inc';
--EXPECT--
118 checks
