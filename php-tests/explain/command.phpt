--TEST--
zvalscope explain
--FILE--
<?php
require __DIR__ . '/explain.inc';

function explain(string ...$arguments): array
{
    return run(['bin/zvalscope', 'explain', ...$arguments], $GLOBALS['input'] ?? '');
}

$lesson = 'examples/08-value-then-reference.php';
check([0, ZvalScope\explain(lesson(8))->text(), ''], explain($lesson), 'plain text in a pipe');
check(true, str_contains(explain('--help')[1], 'really runs the script'));

[$status, $json] = explain('--engine=5.6', '--format=json', $lesson);
$story = json_decode($json, true);
echo "$status version {$story['version']}: ", json_encode($story['steps'][0]), "\n";

$page = tempnam(sys_get_temp_dir(), 'zvalscope');
check([0, '', ''], explain($lesson, "--output=$page.html"));
echo substr(file_get_contents("$page.html"), 0, 15), "\n";
// A run that fails leaves the earlier page alone.
$before = file_get_contents("$page.html");
check([2, $before], [explain('missing.php', "--output=$page.html")[0], file_get_contents("$page.html")]);
array_map('unlink', [$page, "$page.html"]);

foreach (['<?php hrtime();', '<?php $a = ;'] as $input) {
    [$status, , $error] = explain('-');
    echo rtrim("$status $error"), "\n";
}
echo explain('--engine=7', $lesson)[0], explain('--passes=0', $lesson)[0], "\n";
try {
    ZvalScope\explain('', passes: 0);
} catch (ValueError $error) {
    echo $error->getMessage(), "\n";
}
?>
--EXPECT--
0 version 1: {"line":3,"function":"main","vars":{"a":{"zval":1,"refcount":1,"is_ref":false,"type":"string","value":"xxx"}}}
<!DOCTYPE html>
3
2 zvalscope: -: syntax error, unexpected token ";" on line 1
22
ZvalScope\explain(): Argument #3 ($passes) must be greater than 0
