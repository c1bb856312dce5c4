<?php

// Prints the lines that a coverage tool saw, and the copies that the trace saw.
extension_loaded('pcov') ? pcov\start() : xdebug_start_code_coverage(XDEBUG_CC_UNUSED);
$case = realpath(__DIR__ . '/../cases/copy-wither.php');
$work = fn () => require $case;
$copies = ini_get('zvalscope.trace_copies') ? ZvalScope\trace_copies($work)->count : $work();
$lines = (extension_loaded('pcov') ? pcov\collect() : xdebug_get_code_coverage())[$case];
echo json_encode([$copies, array_keys($lines, 1)]);
