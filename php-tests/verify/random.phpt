--TEST--
Random programs agree, and reach most of the instruction set
--SKIPIF--
<?php if (PHP_DEBUG) die('skip a debug build fails an assertion of its own on $a[] = &$a; array_pop($a);');
--FILE--
<?php
require __DIR__ . '/command.inc';
[$output, $errors, $status] = capture(['random', '--count=300']);
echo $errors, preg_replace_callback('/ran (\d+) opcodes: .*/', fn ($found) => $found[1] >= 120 ? 'ran enough' : $found[0], $output);
echo "status $status\n";
?>
--EXPECTF--
%s statements ran enough
300 agree, 0 diverge, 0 unsupported
status 0
