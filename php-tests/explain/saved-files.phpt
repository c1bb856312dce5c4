--TEST--
Scripts as people save them behave as under php
--FILE--
<?php
require __DIR__ . '/explain.inc';

$body = "\$a = [str_repeat('\xE9t\xE9', 2)];\n\$b = \$a;\n\$b[] = __LINE__;\necho strlen(\$b[0]), \$b[1];\n";
$scripts = [
    'plain' => "<?php\n$body",
    'CRLF' => str_replace("\n", "\r\n", "<?php\n$body"),
    'CR' => str_replace("\n", "\r", "<?php\n$body"),
    'byte-order mark' => "\u{FEFF}<?php\n$body",
    'shebang' => "#!/usr/bin/env php\n<?php\n$body",
    'closing tag' => "<?php\n$body?>\n",
    'inline HTML' => "<h1>\n<?php\n$body?>\n<p><?= count(\$b) ?></p>\n",
    'declare and namespace' => "<?php\ndeclare(strict_types=1);\nnamespace App\\Demo;\n$body",
    'exit' => "<?php\n{$body}exit('bye');\n",
];
$file = tempnam(sys_get_temp_dir(), 'zvalscope');
foreach ($scripts as $name => $code) {
    file_put_contents($file, $code);
    $story = story($code);
    check(['agrees', run([$file])[1]], [$story['outcome'], implode(array_column($story['steps'], 'output'))], $name);
    preg_match('~^line \d+: \$b\[\].*~m', ZvalScope\explain($code), $found);
    echo "$name: $found[0]\n";
}
unlink($file);

echo ZvalScope\explain("<?php echo \$s = \"\xE9\e[31m\";"), ZvalScope\explain(''), ZvalScope\explain('no code');
?>
--EXPECTF--
plain: line 4: $b[] = __LINE__;  [checked]
CRLF: line 4: $b[] = __LINE__;  [checked]
CR: line 4: $b[] = __LINE__;  [checked]
byte-order mark: line 4: $b[] = __LINE__;  [checked]
shebang: line 5: $b[] = __LINE__;  [checked]
closing tag: line 4: $b[] = __LINE__;  [checked]
inline HTML: line 5: $b[] = __LINE__;  [checked]
declare and namespace: line 6: $b[] = __LINE__;  [checked]
exit: line 4: $b[] = __LINE__;  [checked]
line 1: <?php echo $s = "\xE9\x1B[31m";  [checked]
    $s = "\xE9\x1B[31m", interned
    prints: \xE9\x1B[31m
    - $s points at an interned string, which is stored once and not counted.

The model and PHP %s agreed after every statement.%S
The script has no statements.%S
line 1: no code  [checked]
    prints: no code

The model and PHP %s agreed after every statement.%S
