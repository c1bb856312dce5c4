<?php

/** Times verify() against running the same script in a plain child PHP, which is its floor. */

declare(strict_types=1);

function seconds(callable $work, int $rounds): float
{
    $best = INF;
    for ($round = 0; $round < $rounds; $round++) {
        $start = hrtime(true);
        $work();
        $best = min($best, (hrtime(true) - $start) / 1e9);
    }
    return $best;
}

$scripts = [
    'three statements' => ['<?php $a = [1, 2]; $b = $a; $b[] = 3;', 20],
    'a loop over a small heap' => [
        '<?php $a = [[0], new stdClass]; for ($i = 0; $i < 25_000; $i++) { $b = $a; $b[0][0] = $i; $a = $b; }',
        3,
    ],
    'a loop over 900 values' => ['<?php $a = range(0, 799); for ($i = 0; $i < 5000; $i++) { $a[$i % 800] = $i; }', 3],
    '10,000 globals' => ['<?php ' . implode(array_map(fn (int $n): string => "\$v$n = [$n];\n", range(1, 10_000))), 3],
    'cycle-futile-runs.php' => [file_get_contents(__DIR__ . '/../php-tests/cases/cycle-futile-runs.php'), 3],
];

printf("%-26s %10s %8s %10s %10s %7s\n", 'script', 'statements', 'full', 'verify', 'php -n', 'ratio');
foreach ($scripts as $name => [$code, $rounds]) {
    $verified = seconds(function () use ($code, &$verdict): void {
        $verdict = ZvalScope\verify($code);
    }, $rounds);
    if ($verdict->outcome !== ZvalScope\Outcome::Agrees) {
        throw new RuntimeException("$name $verdict");
    }
    file_put_contents($file = tempnam(sys_get_temp_dir(), 'zvalscope'), $code);
    $plain = seconds(fn () => proc_close(proc_open([PHP_BINARY, '-n', $file], [], $pipes)), $rounds);
    unlink($file);
    printf(
        "%-26s %10d %8d %7.1f ms %7.1f ms %6.1fx\n",
        $name,
        $verdict->statements,
        $verdict->fullComparisons,
        $verified * 1000,
        $plain * 1000,
        $verified / $plain,
    );
}
