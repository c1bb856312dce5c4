<?php

/** Runs bin/zvalscope in `$folder`, then prints its output, its errors and its exit status. */
function command(array $arguments, string $input = '', ?string $folder = null): void
{
    [$output, $errors, $status] = capture($arguments, $input, $folder);
    echo $output, preg_replace('/^(?=.)/m', 'stderr: ', $errors), "status $status\n";
}

function capture(array $arguments, string $input = '', ?string $folder = null): array
{
    $streams = [tmpfile(), tmpfile(), tmpfile()];
    fwrite($streams[0], $input);
    rewind($streams[0]);
    $command = [PHP_BINARY, '-n', dirname(__DIR__, 2) . '/bin/zvalscope', ...$arguments];
    $status = proc_close(proc_open($command, $streams, $pipes, $folder));
    $read = fn ($stream) => rewind($stream) ? stream_get_contents($stream) : '';
    // Only the tests of that note care which PHP this is.
    return [preg_replace('/^ *note: .*\n/m', '', $read($streams[1])), $read($streams[2]), $status];
}

/** A folder with these files, which is removed at the end. */
function folder(array $files): string
{
    $folder = sys_get_temp_dir() . '/zvalscope-' . bin2hex(random_bytes(8));
    foreach ($files as $name => $text) {
        is_dir(dirname("$folder/$name")) || mkdir(dirname("$folder/$name"), recursive: true);
        file_put_contents("$folder/$name", $text);
    }
    register_shutdown_function(fn () => exec('rm -r ' . escapeshellarg($folder)));
    return realpath($folder);
}

function show(string $code): void
{
    try {
        echo strtok((string) ZvalScope\verify($code), "\n"), "\n";
    } catch (ZvalScope\Exception $exception) {
        echo 'exception: ', $exception->getMessage(), "\n";
    }
}
