<?php

/** Prints only what is wrong, so that one script serves every configuration. */
function check(mixed $expected, mixed $actual, string $what = ''): void
{
    $GLOBALS['checks'] = ($GLOBALS['checks'] ?? 0) + 1;
    if ($expected !== $actual) {
        $line = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 1)[0]['line'];
        echo "line $line $what: expected ", json_encode($expected), ', got ', json_encode($actual), "\n";
    }
}

/** The command line of a PHP like this one. */
function php_command(): string
{
    return escapeshellarg(PHP_BINARY) . ' ' . getenv('TEST_PHP_EXTRA_ARGS');
}

function run_php(string $options, string $script): string
{
    return (string) shell_exec(php_command() . " $options " . escapeshellarg($script) . ' 2>&1');
}

/** The options that load a Zend extension, or null if this PHP has none of that name. */
function zend_extension(string $name): ?string
{
    if (extension_loaded($name === 'opcache' ? 'Zend OPcache' : $name)) {
        return '';
    }
    return is_file(ini_get('extension_dir') . "/$name.so") ? "-d zend_extension=$name" : null;
}

function with_opcache(string $jit): string
{
    $settings = "-d opcache.enable_cli=1 -d opcache.file_update_protection=0 -d opcache.jit_buffer_size=16M";
    return zend_extension('opcache') . " $settings -d opcache.jit=$jit";
}
