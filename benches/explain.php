<?php

/** Times explain() against verify(), whose comparison it includes, and a scope's svg() against its text(). */

declare(strict_types=1);

function milliseconds(callable $work, int $rounds = 3): float
{
    $best = INF;
    for ($round = 0; $round < $rounds; $round++) {
        $start = hrtime(true);
        $work();
        $best = min($best, (hrtime(true) - $start) / 1e6);
    }
    return $best;
}

$lesson = fn (string $number): string => file_get_contents(glob(__DIR__ . "/../examples/$number-*.php")[0]);
$loop = <<<'PHP'
    <?php
    $a = [[0], new stdClass];
    for ($i = 0; $i < 2500; $i++) {
        $b = $a;
        $b[0][0] = $i;
        $a = $b;
    }
    PHP;
$scripts = [
    'lesson 13' => [$lesson('13'), 25],
    'lesson 15' => [$lesson('15'), 25],
    'a loop, folded' => [$loop, 25],
    'the loop, not folded' => [$loop, 10_000],
    'an array of 200,000' => ["<?php\n\$a = range(1, 200_000);\n\$b = \$a;\n\$b[] = 0;\nunset(\$a);", 25],
];

printf("%-22s %6s %9s %9s %9s %9s %7s\n", 'milliseconds', 'steps', 'verify', 'text', 'json', 'html', 'text/v');
foreach ($scripts as $name => [$code, $passes]) {
    $explain = fn (): ZvalScope\Explanation => ZvalScope\explain($code, passes: $passes);
    $story = json_decode($explain()->json());
    if ($story->outcome !== 'agrees') {
        throw new RuntimeException("$name: $story->outcome: $story->detail");
    }
    $verify = milliseconds(fn () => ZvalScope\verify($code));
    $times = array_map(fn (string $format) => milliseconds(fn () => $explain()->$format()), ['text', 'json', 'html']);
    $row = [$name, count($story->steps), $verify, ...$times, $times[0] / $verify];
    vprintf("%-22s %6d %9.1f %9.1f %9.1f %9.1f %6.1fx\n", $row);
}

/** From the start of navigation until the first step is laid out. */
function opening(string $page): float
{
    $file = sys_get_temp_dir() . '/zvalscope-bench-' . getmypid() . '.html';
    file_put_contents($file, "$page<script>document.body.offsetHeight; document.title = performance.now()</script>");
    $sandbox = fileowner('/proc/self') === 0 ? '--no-sandbox' : '';
    $command = "chromium --headless $sandbox --disable-background-networking --dump-dom " . escapeshellarg($file);
    $command .= ' 2>/dev/null';
    $times = array_map(fn () => (float) explode('<title>', shell_exec($command), 2)[1], range(1, 3));
    unlink($file);
    return min($times);
}

if (shell_exec('command -v chromium')) {
    printf("\n%-22s %9s %9s\n", 'opening in Chromium', 'MB', 'ms');
    foreach (['10 steps' => $lesson('13'), '10,000 steps' => $loop] as $name => $code) {
        $page = ZvalScope\explain($code, passes: 10_000)->html();
        printf("%-22s %9.2f %9.0f\n", $name, strlen($page) / 2 ** 20, opening($page));
    }
}

function scopeOf(mixed $value): ZvalScope\Graph
{
    return ZvalScope\scope();
}

printf("\n%-22s %9s %9s\n", 'milliseconds', 'text()', 'svg()');
foreach ([3, 30, 100_000] as $count) {
    $graph = scopeOf(array_map(fn (int $id): object => (object) ['id' => $id, 'name' => "user $id"], range(1, $count)));
    $times = [milliseconds($graph->text(...), 50), milliseconds($graph->svg(...), 50)];
    printf("%-22s %9.3f %9.3f\n", "$count objects", ...$times);
}
