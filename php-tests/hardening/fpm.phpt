--TEST--
10,000 requests to one php-fpm worker: no crash, no growth, and no state carried over
--SKIPIF--
<?php
require __DIR__ . '/fpm.inc';
if (Fpm::binary() === null) die('skip this PHP has no php-fpm');
if (getenv('USE_ZEND_ALLOC') === '0') die('skip it needs memory_limit, and would take hours under valgrind');
?>
--FILE--
<?php
require __DIR__ . '/../check.inc';
require __DIR__ . '/fpm.inc';

$fpm = new Fpm();
$get = fn (string $query) => $fpm->get(__DIR__ . '/fpm-request.inc', $query);
$first = ['' => $get(''), 'follow' => $get('follow'), 'exit' => $get('exit'), 'exhaust' => $get('exhaust')];
echo implode("\n", array_map('trim', $first)), "\n";

// Starting a child PHP or dying costs more than all the rest, so one request in a hundred does each.
$usage = [];
for ($request = 1; $request <= 10_000; $request++) {
    $query = [25 => 'follow', 50 => 'exit', 75 => 'exhaust'][$request % 100] ?? '';
    if (($response = $get($query)) !== $first[$query]) {
        die("request $request differs: $response\n");
    }
    if ($request === 1000 || $request === 10_000) {
        $usage[] = json_decode($get('usage'), true);
    }
}
check($usage[0]['pid'], $usage[1]['pid'], 'worker');
check($usage[0]['files'], $usage[1]['files'], 'open files');
// The smallest block of malloc, lost in each request, would come to 281 KB.
check(true, $usage[1]['kilobytes'] - $usage[0]['kilobytes'] < 200, 'growth ' . json_encode($usage));
check('', file_get_contents("$fpm->folder/log"), 'log');
echo count(glob("$fpm->folder/oom-*.heapsnapshot")), " snapshots at memory_limit\n";
?>
--EXPECTF--
[[2,true,true,"array(2) (refcount 2, %d bytes, packed)\n  [0] = 1\n  [1] = 2\n",true,true,1],[1,true,3,true,1,"Registry::$items['kept']",true],[false,1,100,true],true]
["Agrees",true,4]
left
Fatal error: Allowed memory size of 2097152 bytes exhausted %s
101 snapshots at memory_limit
