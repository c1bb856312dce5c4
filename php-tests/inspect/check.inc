<?php

/** Prints only what is wrong, so that one script serves every configuration. */
function check(mixed $expected, mixed $actual): void
{
    $GLOBALS['checks'] = ($GLOBALS['checks'] ?? 0) + 1;
    if ($expected !== $actual) {
        $line = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 1)[0]['line'];
        echo "line $line: expected ", json_encode($expected), ', got ', json_encode($actual), "\n";
    }
}

/** Runs a script in a PHP like this one, with more options. */
function run_php(string $options, string $script): string
{
    $php = escapeshellarg(PHP_BINARY) . ' ' . getenv('TEST_PHP_EXTRA_ARGS');
    return (string) shell_exec("$php $options " . escapeshellarg($script) . ' 2>&1');
}
