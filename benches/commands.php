<?php

/** Times start-up, and each command on a small input, against a PHP that starts and runs nothing. */

declare(strict_types=1);

const ROUNDS = 40;

$root = dirname(__DIR__);
$script = "$root/examples/08-value-then-reference.php";
$snapshot = tempnam(sys_get_temp_dir(), 'zvalscope');
ZvalScope\snapshot()->save($snapshot);

$loaded = [PHP_BINARY, '-n', '-d', "extension=$root/modules/zvalscope.so"];
$command = [...$loaded, "$root/bin/zvalscope"];
$commands = [
    'php -n' => [PHP_BINARY, '-n', '-r', ''],
    'with the extension' => [...$loaded, '-r', ''],
    'and zvalscope.trace_copies' => [...$loaded, '-d', 'zvalscope.trace_copies=1', '-r', ''],
    'zvalscope heap' => [...$command, 'heap', $snapshot],
    'zvalscope copies' => [...$command, 'copies', $script],
    'zvalscope verify' => [...$command, 'verify', $script],
    'zvalscope explain' => [...$command, 'explain', $script],
];

$best = array_fill_keys(array_keys($commands), INF);
$silence = [1 => ['file', '/dev/null', 'w'], 2 => ['file', '/dev/null', 'w']];
for ($round = 0; $round < ROUNDS; $round++) {
    foreach ($commands as $name => $arguments) {
        $start = hrtime(true);
        $status = proc_close(proc_open($arguments, $silence, $pipes));
        $best[$name] = min($best[$name], (hrtime(true) - $start) / 1e6);
        if ($status !== 0) {
            throw new RuntimeException("$name ended with status $status");
        }
    }
}
unlink($snapshot);

foreach ($best as $name => $time) {
    printf("%-28s %6.1f ms %6.2fx\n", $name, $time, $time / $best['php -n']);
}
