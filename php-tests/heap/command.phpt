--TEST--
zvalscope heap reports on saved snapshots
--FILE--
<?php
require __DIR__ . '/../check.inc';

mkdir($folder = sys_get_temp_dir() . '/' . uniqid('zvalscope'));
chdir($folder);
function heap(string $arguments): string
{
    exec(php_command() . ' ' . escapeshellarg(__DIR__ . '/../../bin/zvalscope') . " heap $arguments 2>&1", $lines, $status);
    return implode("\n", $lines) . ($status ? " [$status]" : '') . "\n";
}

final class Session { public $self; public function __construct(public string $data) {} }
ZvalScope\snapshot()->save('before');
$sessions = ['a' => new Session(str_repeat('a', 200_000)), 'b' => new Session(str_repeat('b', 100_000))];
$lost = new Session('');
$lost->self = $lost;
unset($lost);
ZvalScope\snapshot()->save('after');

echo heap('after'), '---', "\n", strtok(heap('after --since=before'), "\n"), "\n---\n", heap('- --holders=Session < after'), "---\n";
heap('after --since=before --holders=Session --format=json --output=report');
$report = json_decode(file_get_contents('report'));
check([1, 3, 2], [$report->version, $report->instances->count, $report->growth->groups[0]->count]);
check(['$sessions', ['Session->self']], [$report->largest[0]->holders[0]->path, $report->cycles[0]->cuts]);
echo heap('report'), heap('after --since=missing'), heap('after --output=after');

array_map('unlink', glob('*'));
chdir(__DIR__);
rmdir($folder);
--EXPECTF--
Heap: %s (%s in %d values, %s compiled code, %s stack and handles, %s unexplained)

  Retained  Held by
    %d KB  $sessions['a']->data  (string)
%A
  Retained         Own       Count  Type
%a
Garbage: %d bytes in 1 cycle, which only the collector frees.
%s bytes  1 x Session->self
            Waiting for the collector. Cut Session->self.
Collector: no run yet; %d roots buffered, it runs at 10,001.
---
     +%d KB  $sessions[*]  (2 more Session, holding 2 string)
---
3 instances of Session

2 held like this Session, refcount 1, retains %d KB
  $sessions['a']

1 held like this Session, refcount 1, retains %d bytes, garbage
  {garbage}->self
---
zvalscope: cannot load report: it is not a heap snapshot [2]
zvalscope: cannot load missing: No such file or directory (os error 2) [2]
zvalscope: --output would overwrite the input after [2]
