--TEST--
The examples in the README and the pages about inspection and copies print what the pages show
--FILE--
<?php
require __DIR__ . '/../check.inc';

$script = tempnam(sys_get_temp_dir(), 'zvalscope');
// The pages show a release build of a tested PHP. A debug build's blocks are larger.
$sizeless = fn (string $text) => PHP_DEBUG ? preg_replace('/[\d.]+ (bytes|MB)/', 'N', $text) : $text;
$comparable = fn (string $text) => preg_replace('/  note: the model was not tested.*\n?/', '', $sizeless($text));
foreach (['../README', 'inspect', 'strange-reference', 'copies'] as $page) {
    preg_match_all('/^```php\n(.*?)^```\n\n```text\n(.*?)^```$/ms', file_get_contents(__DIR__ . "/../../docs/$page.md"), $examples, PREG_SET_ORDER);
    foreach ($examples as [, $code, $shown]) {
        file_put_contents($script, "<?php\n$code");
        $printed = str_replace(realpath($script), '/app/example.php', run_php('-d zvalscope.trace_copies=1', $script));
        check($comparable($shown), $comparable($printed), $page);
    }
}
unlink($script);
echo "$checks examples\n";
--EXPECT--
5 examples
