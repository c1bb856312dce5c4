--TEST--
inspect() finds the caller's slot, and refcount() leaves out the call's own hold
--FILE--
<?php require __DIR__ . '/slots.inc';
--EXPECT--
12905 checks
