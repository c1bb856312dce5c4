--TEST--
zvalscope verify takes files, folders, phpt tests and standard input
--FILE--
<?php
require __DIR__ . '/command.inc';
$folder = folder([
    'good/a.php' => '<?php $a = [__FILE__, __DIR__, $argv];',
    'good/deep/b.phpt' => "--TEST--\n--INI--\nzend.enable_gc=0\n--ARGS--\none 'two words'\n--FILE--\n<?php\n"
        . "if (gc_enabled() || \$argv[2] !== 'two words' || __FILE__ !== __DIR__ . '/b.php') hrtime();\n--EXPECT--\nignored",
    'good/deep/c.phpt' => "--TEST--\n--FILE_EXTERNAL--\nc.inc\n--EXPECT--\n",
    'good/deep/c.inc' => '<?php $a = 1; $b = 2;',
    'good/._a.php' => '<?php (',
    'mixed/clock.php' => '<?php hrtime();',
    'mixed/error.phpt' => "--TEST--\n--FILE--\n<?php break;",
    'mixed/web.phpt' => "--TEST--\n--GET--\na=1\n--FILE--\n",
    "bad/\e[31m.php" => '<?php (',
    'bad/empty.phpt' => "--TEST--\n",
    'other/notes.txt' => '',
]);
$run = fn (string ...$arguments) => command(['verify', ...$arguments], '<?php $a = 1;', $folder);
$run('--verbose', 'good', '-');
echo implode(' ', array_diff(scandir("$folder/good/deep"), ['.', '..'])), "\n\n";
$run('good', 'mixed');
echo "\n";
$run('bad', 'missing.php', 'good/a.php');
$run('other');
echo "\n";
$run('good', '--output=report.txt');
echo preg_replace('/^note: .*\n/m', '', file_get_contents("$folder/report.txt"));
$run('good', '--output=good/a.php');
echo capture(['verify'])[2], "\n";
?>
--EXPECTF--
good/a.php: agrees: 1 statement, 2 full comparisons
good/deep/b.phpt: agrees: 1 statement, 2 full comparisons
good/deep/c.phpt: agrees: 2 statements, 3 full comparisons
-: agrees: 1 statement, 2 full comparisons
4 agree, 0 diverge, 0 unsupported
status 0
b.phpt c.inc c.phpt

mixed/clock.php: unsupported on line 1: hrtime()
mixed/error.phpt: unsupported on line 1: a test that does not compile: 'break' not in the 'loop' or 'switch' context
mixed/web.phpt: unsupported: a test with a --GET-- section

Most often unsupported:
     1  %s
     1  %s
     1  %s

3 agree, 0 diverge, 3 unsupported
status 3

3 scripts could not be checked
1 agree, 0 diverge, 0 unsupported
stderr: zvalscope: bad/\x1B[31m.php: Unclosed '(' on line 1
stderr: zvalscope: bad/empty.phpt: not a phpt test: it has no --FILE-- section
stderr: zvalscope: cannot read missing.php: No such file or directory (os error 2)
status 2
stderr: zvalscope: other has no .php or .phpt file
status 2

status 0
3 agree, 0 diverge, 0 unsupported
stderr: zvalscope: --output would overwrite the input good/a.php
status 2
2
