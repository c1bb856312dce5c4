<?php
// Calls one function again and again until a limit ends the script. Then each must still work.

use function ZvalScope\{dump, explain, holders, inspect, predict_unset, scope, snapshot, trace_copies, verify};

[, $limit, $name] = $argv;
$rows = array_map(fn ($id) => ['id' => $id, 'name' => "row $id", 'owner' => new stdClass()], range(1, 300));
$code = '<?php $a = range(1, 3); $b = $a; $b[] = 4;';
$calls = [
    'inspect' => fn () => inspect($rows),
    'dump' => function () use ($rows) {
        ob_start();
        dump($rows);
        return ob_get_clean();
    },
    'scope' => fn () => [scope()->svg(), $rows],
    'snapshot' => fn () => snapshot()->instancesOf('stdClass'),
    'holders' => fn () => holders($rows[7]['owner']),
    'predict_unset' => fn () => predict_unset($rows),
    'trace_copies' => fn () => trace_copies(fn () => $rows[] = 0),
    'verify' => fn () => verify($code),
    'explain' => fn () => explain($code)->html(),
];

register_shutdown_function(function () use ($calls) {
    ini_set('memory_limit', '-1');
    set_time_limit(0);
    while (ob_get_level() && ob_end_clean());
    echo substr(error_get_last()['message'], 0, 14), ', then ', count(array_map(fn ($call) => $call(), $calls)), ' calls';
});

if ($limit === 'time') {
    set_time_limit(1);
    // Most of the second goes by first, since waiting for a child PHP does not count.
    for ($until = hrtime(true) + 950_000_000; hrtime(true) < $until;);
    for (;;) {
        $calls[$name]();
        for ($spin = 0; $spin < ($name === 'verify' || $name === 'explain' ? 2_000_000 : 0); $spin++);
    }
}

// Fills the heap with small blocks up to its last few kilobytes, so that it is the call that finds no room.
$kept = array_fill(0, 50_000, null);
ini_set('memory_limit', (string) $most = memory_get_usage(true));
for ($i = 0; $most - memory_get_usage() > 150_000; $i++) {
    $kept[$i] = str_repeat('x', 2000);
}
for (;; $i++) {
    $kept[$i] = $calls[$name]();
}
