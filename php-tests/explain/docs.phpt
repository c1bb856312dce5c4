--TEST--
The excerpts and the picture in the docs are what the product gives
--SKIPIF--
<?php if (PHP_DEBUG || getenv('USE_ZEND_ALLOC') === '0') die("skip needs the allocator of a release build"); ?>
--FILE--
<?php
require __DIR__ . '/explain.inc';

foreach (['explain.md', 'memory-guide.md'] as $page) {
    $text = file_get_contents(__DIR__ . "/../../docs/$page");
    preg_match_all('~^\$ zvalscope (explain .*?)\n(.*?)^```~ms', $text, $blocks, PREG_SET_ORDER);
    foreach ($blocks as [, $command, $shown]) {
        $output = run(['bin/zvalscope', ...explode(' ', $command)])[1];
        foreach (array_filter(preg_split('~^…\n~m', $shown)) as $excerpt) {
            check(true, str_contains($output, $excerpt), "$page: $command");
        }
    }
    echo "$page: ", count($blocks), " excerpts\n";
}
$picture = 'docs/images/leftover-reference';
check(true, run(["$picture.php"])[1] === file_get_contents(__DIR__ . "/../../$picture.svg"), 'run make pictures');
?>
--EXPECT--
explain.md: 1 excerpts
memory-guide.md: 5 excerpts
