--TEST--
Random programs find each planted fault within 200 programs, and shrink to a few lines
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip it takes over ten minutes under valgrind'); ?>
--FILE--
<?php
require __DIR__ . '/command.inc';
foreach (['lost-increment', 'skipped-separation', 'missed-root'] as $fault) {
    [$output, $errors, $status] = capture(['random', '--count=200', '--findings=1', "--plant=$fault"]);
    preg_match('/<\?php.*?(?=^[\d,]+ statements? ran)/ms', $output, $program);
    echo $errors, "$fault: status $status, ", substr_count(trim($program[0]), "\n") < 12 ? 'small' : $program[0];
    echo ', without the fault ', ZvalScope\verify($program[0])->outcome->name, "\n";
}
?>
--EXPECT--
lost-increment: status 1, small, without the fault Agrees
skipped-separation: status 1, small, without the fault Agrees
missed-root: status 1, small, without the fault Agrees
