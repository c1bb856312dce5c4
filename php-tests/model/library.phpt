--TEST--
The model agrees with the engine on each program that exercises its library
--FILE--
<?php
require __DIR__ . '/../verify/command.inc';
command(['verify', __DIR__ . '/library']);
?>
--EXPECTF--
%d agree, 0 diverge, 0 unsupported
status 0
