--TEST--
The model agrees with the engine on each program that exercises a corner of the language
--FILE--
<?php
require __DIR__ . '/../verify/command.inc';
command(['verify', __DIR__ . '/language']);
?>
--EXPECTF--
%d agree, 0 diverge, 0 unsupported
status 0
