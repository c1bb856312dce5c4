--TEST--
The assertions pass and fail under the real PHPUnit, with Xdebug too, and a failure says what is to blame
--SKIPIF--
<?php
if (!shell_exec('command -v phpunit')) die('skip PHPUnit is not installed');
if (!extension_loaded('dom') && !is_file(ini_get('extension_dir') . '/dom.so')) die('skip PHPUnit needs the dom extension');
?>
--FILE--
<?php
require __DIR__ . '/../check.inc';

// The system's PHPUnit may be older than this PHP.
$options = '-d zvalscope.trace_copies=1 -d include_path=/usr/share/php -d error_reporting=' . (E_ALL & ~E_DEPRECATED);
foreach (['dom', 'mbstring', 'tokenizer', 'xml', 'xmlwriter', 'ctype'] as $needed) {
    $options .= extension_loaded($needed) ? '' : " -d extension=$needed";
}
$phpunit = escapeshellarg(trim(shell_exec('command -v phpunit')));
$run = fn (string $more) => run_php(
    "$options $more $phpunit --no-configuration --do-not-cache-result --colors=never",
    __DIR__ . '/MemoryTest.php',
);
// Without the banner, the time and the stack traces.
$essence = fn (string $report) => preg_replace('~^(PHPUnit |Time: |Runtime: |/.*:\d+$).*\n|^\n~m', '', $report);

echo $report = $essence($run(''));
if (($xdebug = zend_extension('xdebug')) !== null) {
    $summary = fn (string $report) => preg_grep('/^(\d+\) |Tests: )/', explode("\n", $report));
    check(array_values($summary($report)), array_values($summary($run("$xdebug -d xdebug.mode=develop"))), 'Xdebug');
}
?>
--EXPECTF--
......FFFFFF%s12 / 12 (100%)
There were 6 failures:
1) MemoryTest::testFailsHeld
closing forgets it
Failed asserting that the Session was freed. It is held by:
  Session::$open['job-1']
2) MemoryTest::testFailsInACycle
Failed asserting that the Session was freed. It is held by:
  {garbage}->peer
3) MemoryTest::testFailsWithoutAnObject
The variable holds no object to release.
4) MemoryTest::testFailsCycles
Failed asserting that the work leaves no garbage cycles. It left:
Cycle of 1 member, %d bytes: Session->peer
%s Cut Session->peer.
5) MemoryTest::testFailsGrowth
Failed asserting that 100 runs grow the heap by at most 0 bytes.
%w+%f KB  Session::$open[*]  (100 more Session)
%A
6) MemoryTest::testFailsCopies
Failed asserting that the work copies at most 1024 bytes.
1 copy at 1 site, %s
%sMemoryTest.php:114 in {closure%S}
  | $rows[] = 0;
%A
Tests: 12, Assertions: 16, Failures: 6.
