<?php

// Times workloads without the extension, with it loaded, with its hooks, and while tracing. Each run is a process.

declare(strict_types=1);

const ROUNDS = 9;
const SIZES = ['parse' => 200, 'twig' => 300, 'writes' => 20_000_000];

function cpuSeconds(): float
{
    $usage = getrusage();
    return $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']
        + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e6;
}

/** @param list<string> $settings */
function php(array $settings, string ...$arguments): string
{
    $options = array_merge(...array_map(fn (string $setting): array => ['-d', $setting], $settings));
    $command = [PHP_BINARY, '-n', ...$options, __FILE__, ...$arguments];
    return (string) shell_exec(implode(' ', array_map('escapeshellarg', $command)));
}

if ($argc > 1) {
    $workload = require __DIR__ . "/workloads/$argv[1].php";
    $work = fn (): mixed => $workload(SIZES[$argv[1]]);
    $start = cpuSeconds();
    $argv[2] === 'tracing' ? ZvalScope\trace_copies($work) : $work();
    exit((string) (cpuSeconds() - $start));
}

$common = ['memory_limit=-1', 'error_reporting=' . E_ERROR, 'include_path=' . get_include_path() . ':/usr/share/php'];
foreach (['ctype', 'iconv', 'mbstring', 'tokenizer'] as $needed) {
    $common = extension_loaded($needed) ? $common : [...$common, "extension=$needed"];
}
$loaded = [...$common, 'extension=' . dirname(__DIR__) . '/modules/zvalscope.so'];
$hooked = [...$loaded, 'zvalscope.trace_copies=1'];
$modes = ['plain' => $common, 'loaded' => $loaded, 'hooks idle' => $hooked, 'tracing' => $hooked];

foreach (array_keys(SIZES) as $name) {
    $best = array_fill_keys(array_keys($modes), INF);
    for ($round = 0; $round < ROUNDS; $round++) {
        foreach ($modes as $mode => $settings) {
            $seconds = php($settings, $name, $mode);
            is_numeric($seconds) or throw new RuntimeException("The $name workload failed: $seconds");
            $best[$mode] = min($best[$mode], (float) $seconds);
        }
    }
    printf('%-7s %4.0f ms', $name, 1000 * $best['plain']);
    foreach (array_slice($best, 1) as $mode => $seconds) {
        printf('   %s %.3fx', $mode, $seconds / $best['plain']);
    }
    echo "\n";
}
