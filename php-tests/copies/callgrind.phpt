--TEST--
callgrind_annotate reads the callgrind format, and puts the cost on the line that copies
--SKIPIF--
<?php if (!shell_exec('command -v callgrind_annotate')) die('skip no callgrind_annotate');
--FILE--
<?php
require __DIR__ . '/../check.inc';

$profile = tempnam(sys_get_temp_dir(), 'zvalscope');
$case = escapeshellarg(realpath(__DIR__ . '/../cases/copy-wither.php'));
passthru(php_command() . ' ' . escapeshellarg(__DIR__ . '/../../bin/zvalscope') . " copies --format=callgrind --output=$profile $case");
chdir('/');
exec("callgrind_annotate --show=Copies,Elements --show-percs=no $profile 2>&1", $lines, $status);
unlink($profile);
echo $status, "\n", preg_replace('/ +/', ' ', implode("\n", array_map('trim', preg_grep('/51,225|WARNING/', $lines))));
--EXPECTF--
0
50 51,225 PROGRAM TOTALS
50 51,225 %scopy-wither.php:Basket::withItem
50 51,225 $next->items[] = $item; // copies
50 51,225 events annotated
