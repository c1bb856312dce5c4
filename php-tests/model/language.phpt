--TEST--
The model agrees with the engine on each program that exercises a corner of the language
--FILE--
<?php
require __DIR__ . '/programs.inc';
verify_each('language');
?>
--EXPECTREGEX--
\.+
