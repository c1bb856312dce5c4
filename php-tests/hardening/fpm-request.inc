<?php
use function ZvalScope\{snapshot, trace_copies};

require __DIR__ . '/features.inc';

$answer = [look(), search_heap(getenv('FOLDER') . '/request.heapsnapshot'), find_copies(), opcache_is_script_cached(__FILE__)];
$query = $_SERVER['QUERY_STRING'];
if ($query === 'follow') {
    $answer = follow();
} elseif ($query === 'exit') {
    trace_copies(function (): void {
        exit('left');
    });
} elseif ($query === 'exhaust') {
    $kept = snapshot();
    ini_set('memory_limit', '2M');
    trace_copies(function (): void {
        while (true) {
            $all[] = str_repeat('x', 100_000);
        }
    });
} elseif ($query === 'usage') {
    preg_match('/RssAnon:\s+(\d+)/', file_get_contents('/proc/self/status'), $resident);
    $answer = ['pid' => getmypid(), 'files' => count(scandir('/proc/self/fd')), 'kilobytes' => (int) $resident[1]];
}
echo json_encode($answer);
