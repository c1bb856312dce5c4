--TEST--
Random programs agree, and reach most of the instruction set
--SKIPIF--
<?php if (PHP_DEBUG) die('skip a debug build fails an assertion of its own on $a[] = &$a; array_pop($a);');
--FILE--
<?php
require __DIR__ . '/command.inc';
// Under valgrind each program takes seconds.
[$count, $opcodes] = getenv('USE_ZEND_ALLOC') === '0' ? [20, 80] : [300, 120];
[$output, $errors, $status] = capture(['random', "--count=$count"]);
$output = str_replace("$count agree", 'all agree', $output);
echo $errors, preg_replace_callback('/ran (\d+) opcodes: .*/', fn ($found) => $found[1] >= $opcodes ? 'ran enough' : $found[0], $output);
echo "status $status\n";
?>
--EXPECTF--
%s statements ran enough
all agree, 0 diverge, 0 unsupported
status 0
