--TEST--
Over a large heap whole comparisons are spaced out, and a replay finds the line of a fault that they alone can see
--FILE--
<?php
require __DIR__ . '/command.inc';
$idle = fn (int $count) => "for (\$i = 0; \$i < $count; \$i++) { \$n = \$i; }\n";

$verdict = ZvalScope\verify('<?php $large = range(1, 20_000);' . $idle(2000));
var_dump($verdict->outcome, $verdict->statements > 2000, $verdict->fullComparisons < 10);

echo "-- the last state, when the script exits\n";
$counts = fn (string $end) => ZvalScope\verify('<?php $large = range(1, 20_000);' . $idle(10) . $end)->fullComparisons;
var_dump($counts(''), $counts('exit;'));

echo "-- slots that share one value count too\n";
var_dump(ZvalScope\verify('<?php $large = array_fill(0, 20_000, "same");' . $idle(2000))->fullComparisons < 20);

echo "-- a fault in a frame that is too wide to compare each time\n";
$wide = "<?php\nfor (\$i = 0; \$i < 5000; \$i++) { \${\"v\$i\"} = \$i; }\n";
command(['verify', '--plant=lost-increment', '-'], $wide . "\$a = range(1, 3);\n\$b = \$c = \$a;\n" . $idle(500));

echo "-- a fault below the frame's variables\n";
$code = "<?php\n\$large = range(1, 20_000);\n\$box = [range(1, 3), 0];\n\$box[1] = \$box[0];\n" . $idle(300) . "\$box[1] = [\$box[0]];\n" . $idle(300);
command(['verify', '--plant=lost-increment', '-'], $code);
?>
--EXPECT--
enum(ZvalScope\Outcome::Agrees)
bool(true)
bool(true)
-- the last state, when the script exits
int(3)
int(3)
-- slots that share one value count too
bool(true)
-- a fault in a frame that is too wide to compare each time
-: diverges on line 4: $a
    engine: array(3) used=3 capacity=8 refcount=3 collectable packed
    model:  array(3) used=3 capacity=8 refcount=2 collectable packed
0 agree, 1 diverge, 0 unsupported
status 1
-- a fault below the frame's variables
-: diverges on line 6: $box[0]
    engine: array(3) used=3 capacity=8 refcount=2 collectable buffered packed root=1 purple
    model:  array(3) used=3 capacity=8 refcount=1 collectable buffered packed root=1 purple
0 agree, 1 diverge, 0 unsupported
status 1
