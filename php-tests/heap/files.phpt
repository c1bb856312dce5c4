--TEST--
Snapshots are saved privately and atomically, load back whole, and bad files get clear messages
--FILE--
<?php
require __DIR__ . '/../check.inc';

use ZvalScope\Snapshot;

mkdir($folder = sys_get_temp_dir() . '/' . uniqid('zvalscope'));
chdir($folder);
function attempt(Closure $work): void
{
    try {
        $work();
        echo "no error\n";
    } catch (ZvalScope\Exception | ValueError $error) {
        echo $error->getMessage(), "\n";
    }
}
function answers(Snapshot $snapshot): string
{
    $nodes = $snapshot->largest(1000);
    $chains = array_map(fn ($node) => $node->holders(), $nodes);
    return $snapshot . json_encode([$snapshot, $snapshot->types(), $nodes, $chains, $snapshot->cycles()], JSON_THROW_ON_ERROR);
}

interface Account {}
final class Login implements Account { public function __construct(private mixed $password) {} }
$logins = ["caf\xe9\e[2J\"\\" => new Login(str_repeat('hunter2', 100)), -5 => new class { public $self; }];
$ring = new stdClass();
$ring->ring = $ring;
unset($ring);

umask(0);
$snapshot = ZvalScope\snapshot();
$snapshot->save('plain');
$snapshot->save('values', withValues: true);
check(0600, fileperms('plain') & 0777);
check([false, true], [str_contains(file_get_contents('plain'), 'hunter2'), str_contains(file_get_contents('values'), 'hunter2')]);
check(['snapshot', 'nodes', 'edges'], array_slice(array_keys(json_decode(file_get_contents('plain'), true)), 0, 3));
check(answers($snapshot), answers(Snapshot::load('plain')));
check(0, Snapshot::load('plain')->since($snapshot)->bytes);
echo Snapshot::load('plain')->instancesOf('\account')[0], "\n";
$password = fn (Snapshot $in) => current(array_filter($in->largest(1000), fn ($node) => str_ends_with($node->holders()[0], 'password')))->value();
check([str_repeat('hunter2', 100), null], [$password(Snapshot::load('values')), $password(Snapshot::load('plain'))]);

$text = file_get_contents('plain');
$files = [
    'reformatted' => "\u{feff}" . str_replace("\n", "\r\n", json_encode(json_decode($text), JSON_PRETTY_PRINT)),
    'empty' => '',
    'text' => 'hello',
    'json' => '{"name": "package"}',
    'chrome' => '{"snapshot":{"meta":{}},"nodes":[],"edges":[],"strings":[]}',
    'newer' => str_replace('"version":1', '"version":2', $text),
    'truncated' => substr($text, 0, -100),
    'damaged' => str_replace('"edges":[', '"edges":[1,0,9,0,', $text),
];
foreach ($files as $name => $content) {
    file_put_contents($name, $content);
    attempt(fn () => Snapshot::load($name));
}
attempt(fn () => Snapshot::load('missing'));
attempt(fn () => Snapshot::load('.'));
attempt(fn () => $snapshot->save('missing/file'));
attempt(fn () => $snapshot->save('.'));
attempt(fn () => $snapshot->save("a\0b"));

// A limit on the size of files fails a write as a full disk does.
$code = 'try { ZvalScope\snapshot()->save("plain"); } catch (ZvalScope\Exception $e) { echo $e->getMessage(), "\n"; }';
echo shell_exec("trap '' XFSZ; ulimit -f 1; " . php_command() . ' -r ' . escapeshellarg($code));
check($text, file_get_contents('plain'));
check([], glob('.zvalscope*'));

array_map('unlink', glob('*'));
chdir(__DIR__);
rmdir($folder);
ini_set('open_basedir', __DIR__);
attempt(fn () => $snapshot->save("$folder.heapsnapshot"));
--EXPECTF--
$logins['caf\xE9\x1B[2J"\']: Login, refcount 1, retains %s
no error
cannot load empty: it is not a heap snapshot
cannot load text: it is not a heap snapshot
cannot load json: it is not a heap snapshot
cannot load chrome: it is a heap snapshot, but not one that zvalscope saved
cannot load newer: it has format version 2, and this zvalscope reads version 1: upgrade to read it
cannot load truncated: it is truncated
cannot load damaged: it is damaged: its nodes and its edges do not match
cannot load missing: No such file or directory (os error 2)
cannot load .: Is a directory (os error 21)
cannot save missing/file: No such file or directory (os error 2)
cannot save .: Is a directory (os error 21)
ZvalScope\Snapshot::save(): Argument #1 ($path) must not contain any null bytes
cannot save plain: File too large (os error 27)
cannot save %s: open_basedir does not allow it
