<?php

// Handles, counts and closing.

$streams = [STDERR, STDIN];
foreach (['php://memory', 'php://temp', __FILE__, 'php://output'] as $path) {
    $streams[] = $stream = fopen($path, 'r');
    debug_zval_dump($stream, get_resource_id($stream), get_resource_type($stream), get_debug_type($stream));
}
fclose($stream);
var_dump($stream, is_resource($stream), get_debug_type($stream), "$stream");
foreach ([$stream, 1] as $bad) {
    try {
        fclose($bad);
    } catch (TypeError $error) {
        echo $error->getMessage();
    }
}
unset($streams);
$last = fopen('php://memory', 'w+');
