--TEST--
zvalscope copies keeps the script's arguments, output and status, and writes each format
--FILE--
<?php
require __DIR__ . '/../check.inc';

function copies(string $arguments): void
{
    $command = php_command() . ' ' . escapeshellarg(__DIR__ . '/../../bin/zvalscope') . " copies $arguments 2>errors";
    exec($command, $output, $status);
    echo "> $arguments: status $status\n", implode("\n", [...$output, '-- errors']), "\n", file_get_contents('errors');
}

$folder = sys_get_temp_dir() . '/' . uniqid('zvalscope');
mkdir($folder);
chdir($folder);
file_put_contents('slow.php', "<?php\r\n\$a = range(1, 1000);\r\nfor (\$i = 0; \$i < 20; \$i++) {\r\n\t\$b = \$a; \$a[] = 1; // \e[2J\r\n}\r\n"
    . "echo json_encode(array_slice(\$argv, 1)), \"\\n\"; \$e = []; \$e[] = 1; chdir('/'); exit(7);\r\n");
file_put_contents('fatal.php', '<?php $a = range(1, 99); $b = $a; sort($b); for (;;) $a[] = str_repeat("x", 99999);');

copies('slow.php --format=json -x "two words"');
copies('--format=json --output=report.json - one <slow.php');
echo json_encode(json_decode(file_get_contents('report.json'))), "\n";
copies('missing.php');
copies('--output=slow.php slow.php');
if (getenv('USE_ZEND_ALLOC') !== '0') {
    exec(php_command() . ' ' . escapeshellarg(__DIR__ . '/../../bin/zvalscope') . ' copies -d memory_limit=8M fatal.php 2>&1', $output, $status);
    check([255, true], [$status, str_contains(implode($output), 'by sort()')]);
}
array_map('unlink', glob("$folder/*"));
rmdir($folder);
--EXPECTF--
> slow.php --format=json -x "two words": status 7
["--format=json","-x","two words"]
-- errors
20 copies at 1 site, %d KB in all.

%s/slow.php:4 in {main}
  | $b = $a; $a[] = 1; // \x1B[2J
  %d KB in 20 array copies of 1,009 elements on average, by element write
  Quadratic: the copies keep growing.
  Shared with $b.
  Release the other holder before the write, or write through it.

Left out: 1 first write to an empty array or a small literal.
> --format=json --output=report.json - one <slow.php: status 7
["one"]
-- errors
{"version":1,"count":20,"bytes":%d,"trivialCount":1,"sites":[{"file":"Standard input code","line":4,"function":"{main}","kind":"array","count":20,"elements":20190,"bytes":%d,"cause":"element write","sharedWith":"$b","isQuadratic":true,"remedy":"%s"}]}
> missing.php: status 2
-- errors
zvalscope: cannot read missing.php: No such file or directory (os error 2)
> --output=slow.php slow.php: status 2
-- errors
zvalscope: --output would overwrite the input slow.php
