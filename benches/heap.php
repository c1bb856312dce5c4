<?php

// Times the heap functions against one pass of the cycle collector over the same data.
// Usage: heap.php [SIZE [WORKLOAD...]]. Each workload runs in a process of its own.

declare(strict_types=1);

use ZvalScope\Snapshot;

use function ZvalScope\holders;
use function ZvalScope\snapshot;

const ROUNDS = 3;
const COLUMNS = "%-9s %8s %8s %9s %10s %7s %10s %9s | %7s %7s %7s %7s %7s\n";

/** Milliseconds of CPU time. */
function cpu_time(): float
{
    $usage = getrusage();
    return ($usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']) * 1e3
        + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e3;
}

/** The fastest of several rounds. The result of `$prepare` is passed to `$work`. */
function fastest(Closure $work, ?Closure $prepare = null): float
{
    for ($best = INF, $round = 0; $round < ROUNDS; $round++) {
        $input = $prepare ? $prepare() : null;
        $start = cpu_time();
        $result = $work($input);
        $best = min($best, cpu_time() - $start);
        unset($input, $result);
    }
    return $best;
}

function resident_bytes(string $field): int
{
    preg_match("/$field:\\s*(\\d+)/", file_get_contents('/proc/self/status'), $match);
    return (int) $match[1] * 1024;
}

function measure(string $name, int $size): void
{
    global $data;
    $file = tempnam(sys_get_temp_dir(), 'zvalscope');
    $empty = snapshot();
    gc_disable();
    $data = (require __DIR__ . "/workloads/$name.php")($size);
    gc_enable();
    gc_collect_cycles();
    $heap = memory_get_usage();

    $whole = function () use ($file): Snapshot {
        $snapshot = snapshot();
        $snapshot->largest(1);
        $snapshot->save($file);
        return $snapshot;
    };
    $before = resident_bytes('VmRSS');
    $snapshot = $whole();
    $extra = resident_bytes('VmHWM') - $before;
    [$explained, $retained] = [$snapshot->bytes / $heap, $snapshot->largest(1)[0]->retainedBytes];
    unset($snapshot);

    // Letting go of a second hold buffers the data as a root.
    $pass = fastest(fn () => gc_collect_cycles(), function (): void {
        $copy = $GLOBALS['data'];
    });
    $times = fn (Closure $work, ?Closure $prepare = null) => sprintf('%.1fx', fastest($work, $prepare) / $pass);
    $row = [$times(fn () => snapshot()), $times($whole)];
    $queries = [
        $times(fn () => holders($GLOBALS['data'])),
        $times(fn (Snapshot $snapshot) => (string) $snapshot, snapshot(...)),
        $times(fn (Snapshot $snapshot) => $snapshot->since($empty), snapshot(...)),
        $times(fn () => Snapshot::load($file)),
    ];
    unlink($file);

    // Where the data has cycles, it now waits for the collector, which must not start by itself.
    gc_disable();
    $before = memory_get_usage();
    $data = null;
    $freed = $before - memory_get_usage();
    $queries[] = $times(fn () => snapshot()->cycles());
    $before = memory_get_usage();
    gc_collect_cycles();
    $freed += $before - memory_get_usage();

    $percent = fn (float $share): string => sprintf('%.1f%%', 100 * $share);
    $shares = array_map($percent, [$extra / $heap, $explained, $retained / $freed]);
    printf(COLUMNS, $name, round($heap / 1e6) . ' MB', round($pass) . ' ms', ...$row, ...$shares, ...$queries);
}

$size = (int) ($argv[1] ?? 1_000_000);
if (count($argv) === 3) {
    measure($argv[2], $size);
    exit;
}
echo 'At size ', number_format($size), ". Times are multiples of the collector's pass;\n";
echo "memory is a share of the heap; retained is a share of what releasing the data frees.\n";
$queries = ['holders', 'report', 'since', 'load', 'cycles'];
printf(COLUMNS, '', 'heap', 'pass', 'snapshot', 'with save', 'memory', 'explained', 'retained', ...$queries);

// The options that this PHP was started with, and what the parser of the ast workload needs.
$command = array_slice(explode("\0", file_get_contents('/proc/self/cmdline')), 0, -count($argv) - 1);
foreach (array_filter(['tokenizer', 'ctype'], fn (string $name) => !extension_loaded($name)) as $name) {
    array_push($command, '-d', "extension=$name");
}
array_push($command, '-d', 'include_path=' . get_include_path() . ':/usr/share/php');
foreach (array_slice($argv, 2) ?: ['entities', 'rows', 'ast', 'closures', 'chain'] as $name) {
    passthru(implode(' ', array_map(escapeshellarg(...), [...$command, __FILE__, (string) $size, $name])));
}
