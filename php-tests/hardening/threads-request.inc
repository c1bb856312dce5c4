<?php
require __DIR__ . '/features.inc';

$path = tempnam(sys_get_temp_dir(), 'zvalscope');
$answers = [json_encode([look(), search_heap($path), find_copies()]) . "\n"];
unlink($path);
if (random_int(0, 19) === 0) {
    $answers[] = json_encode(follow()) . "\n";
}
// One write, so that the threads' lines stay whole.
echo implode('', $answers);
