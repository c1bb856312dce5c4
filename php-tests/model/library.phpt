--TEST--
The model agrees with the engine on each program that exercises its library
--FILE--
<?php
require __DIR__ . '/programs.inc';
verify_each('library');
?>
--EXPECTREGEX--
\.+
