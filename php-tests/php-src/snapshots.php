<?php
// Usage: snapshots.php EXTENSION TEST.phpt…
// Runs each test with and without a snapshot after every statement, and compares the outputs, object ids aside.

const SECONDS = 20;
const TIMED_OUT = 124;

function section(string $test, string $name): ?string
{
    return preg_match("/^--$name--\R(.*?)^--[A-Z_]+--\r?$/ms", $test, $found) ? $found[1] : null;
}

/** Returns the exit status and the output. */
function run(array $command, bool $look): array
{
    $output = tmpfile();
    $streams = [['file', '/dev/null', 'r'], $output, $output];
    $process = proc_open(['timeout', SECONDS, ...$command], $streams, $pipes, null, ['LOOK' => (string) (int) $look] + getenv());
    $status = proc_close($process);
    rewind($output);
    return [$status, preg_replace('/(object\(.*?\)#)\d+/', '$1', stream_get_contents($output))];
}

function outcome(array $command): string
{
    [$plain, $looked] = [run($command, false), run($command, true)];
    $exhausted = fn (array $run) => str_contains($run[1], 'Allowed memory size');
    return match (true) {
        $plain[0] === TIMED_OUT || $looked[0] === TIMED_OUT => 'too slow',
        $looked === $plain => 'same',
        !in_array($looked[0], [$plain[0], 0, 255], true) => 'crashed',
        // What a look returns takes memory, so the limit is met at another allocation.
        $exhausted($plain) && $exhausted($looked) => 'out of memory both ways',
        run($command, false) !== $plain => 'not repeatable',
        default => 'changed',
    };
}

[, $extension] = $argv;
$counts = [];
foreach (array_slice($argv, 2) as $path) {
    $test = file_get_contents($path);
    $command = [PHP_BINARY, '-n', "-dextension=$extension", '-dauto_prepend_file=' . __DIR__ . '/look.inc'];
    foreach (array_filter(array_map(trim(...), explode("\n", section($test, 'INI') ?? ''))) as $setting) {
        $command[] = "-d$setting";
    }
    $code = preg_replace('/<\?php\b/', '<?php declare(ticks=1);', section($test, 'FILE') ?? '', 1, $ticks);

    // Beside the test, which may include its neighbours.
    $script = "$path.looking.php";
    file_put_contents($script, $code);
    $outcome = $ticks ? outcome([...$command, $script]) : 'without a script';
    unlink($script);

    $counts[$outcome] = ($counts[$outcome] ?? 0) + 1;
    echo $outcome === 'same' ? '' : "$path: $outcome\n";
}
echo implode(', ', array_map(fn ($outcome, $count) => "$count $outcome", array_keys($counts), $counts)), "\n";
exit(isset($counts['crashed']) || isset($counts['changed']) ? 1 : 0);
