--TEST--
dump() and scope() show sharing, and cope with cycles, binary strings, huge arrays and deep nesting
--FILE--
<?php
use function ZvalScope\{dump, scope};

final class Link
{
    public int $id = 1;
    public function __construct(public ?Link $next = null) {}
    public function picture(array $list): ZvalScope\Graph { return scope(1); }
}

$list = range(1, 2);
$copy = $list;
$alias = &$copy;
$ring = new Link();
$ring->next = $ring;
$id = &$ring->id;
gc_collect_cycles();
echo scope();

echo "-- a method\n";
$graph = $ring->picture($list);
echo $graph->text();
$json = json_decode($graph->json(), true);
echo $json['version'], ' ', json_encode($json['variables']), ' ', json_encode($json['nodes'][1]['refcount']), "\n";
var_dump(str_starts_with($graph->svg(), '<svg') && str_contains($graph->svg(), '$list'));

echo "-- single values\n";
dump($alias, 0);
dump(-0.0);
dump(new stdClass());
dump(["\e[2J\xff" => "a\0b\n\"é\xc3"]);
dump(str_repeat('é', 1_000_000));

echo "-- huge\n";
ob_start();
dump(range(1, 1_000_000));
$lines = explode("\n", trim(ob_get_clean()));
echo count($lines), ' lines, the last: ', trim(end($lines)), "\n";

echo "-- deep\n";
for ($head = null, $i = 0; $i < 50_000; $i++) {
    $head = new Link($head);
}
ob_start();
dump($head, PHP_INT_MAX);
$text = ob_get_clean();
echo substr_count($text, "\n"), ' lines, ', strlen($text) < 15_000_000 ? 'short' : 'long', "\n";
while ($head = $head->next);
--EXPECTF--
$list = array(2) @1 (refcount 2, %d bytes, packed)
  [0] = 1
  [1] = 2
$copy = reference @2 (refcount 2) → array(2) @1 same as $list
$alias = reference @2 same as $copy
$ring = Link#1 @3 (refcount 2, %d bytes)
  ->id = reference @4 same as $id
  ->next = Link#1 @3 same as $ring
$id = reference @4 (refcount 2, typed) → 1
-- a method
$this = Link#1 @1 (refcount 3, %d bytes)
  ->id = reference (refcount 2, typed) → 1
  ->next = Link#1 @1 same as $this
$list = array(2) (refcount 3, %d bytes, packed)
  [0] = 1
  [1] = 2
1 [{"name":"$this","node":0},{"name":"$list","node":1}] 3
bool(true)
-- single values
reference (refcount 2) → array(2) (refcount 2, %d bytes, packed, buffered) …
-0.0
stdClass#%d (refcount 0, %d bytes)
array(1) (refcount 1, %d bytes)
  ['\x1B[2J\xFF'] = string(8) "a\x00b\n\"é\xC3" (%s)
string(2000000) "%r(é){80}%r"… (refcount 0, %d bytes)
-- huge
52 lines, the last: … 999,950 more
-- deep
100001 lines, short
