--TEST--
A run of the collector unfolds into its phases, with colours and trial counts
--FILE--
<?php
require __DIR__ . '/explain.inc';

function phases(string $code, mixed ...$options): void
{
    $story = story($code, ...$options);
    foreach ($story['story'] ?? $story['steps'] as $step) {
        if ($step['kind'] === 'collector') {
            $values = array_map(fn ($value) => "{$value['title']} {$value['color']} {$value['refcount']}", $step['values']);
            sort($values);
            printf("%s: %s; %d freed\n", $step['phase'], implode(', ', $values), count($step['freed']));
        }
    }
}

phases(lesson(16));
echo sentences(lesson(16), ['root', 'collector']), "-- a cycle without an object\n";
$arrays = '<?php $a = []; $a[0] = &$a; unset($a); gc_collect_cycles();';
phases($arrays);
echo "-- on PHP 5\n";
phases($arrays, ZvalScope\Engine::Php56);
?>
--EXPECT--
roots: stdClass #1 purple 1, stdClass #2 purple 1, stdClass #3 purple 2; 0 freed
mark: stdClass #1 grey 0, stdClass #2 grey 0, stdClass #3 grey 1; 0 freed
scan: stdClass #1 white 0, stdClass #2 white 0, stdClass #3 black 2; 0 freed
gather: stdClass #1 black 1, stdClass #2 black 1, stdClass #3 black 2; 0 freed
free: stdClass #3 black 2; 2 freed
15: `$a` let go of `stdClass #1`: its count fell to 1, so it is buffered as a possible root.
15: `$b` let go of `stdClass #2`: its count fell to 1, so it is buffered as a possible root. No variable leads to it now, but a cycle holds it, so only the collector can free it.
15: `$alias` let go of `stdClass #3`: its count fell to 2, so it is buffered as a possible root.
17: The collector starts from 3 possible roots in the buffer: purple values, whose count once fell without reaching 0.
17: It colours grey all that the roots lead to, and on trial takes 1 from a count for each arrow that it follows.
17: What is left of a count comes from outside. 3 values are grey, and 1 is still above 0.
17: A grey value above 0 is in use. It turns black, with all that it leads to, and their counts are restored.
17: The rest is held only by itself, and turns white: 2 values are garbage.
17: The roots that are in use leave the buffer. What is white is gathered as garbage: it is painted black, so as to be visited once, and gets its counts back.
17: The garbage is taken apart: 2 values are freed.
17: The collector is done, and reports 2 collected.
-- a cycle without an object
roots: array(1) purple 1, reference black 1; 0 freed
mark: array(1) grey 0, reference grey 0; 0 freed
scan: array(1) white 0, reference white 0; 0 freed
gather: array(1) black 1, reference black 1; 0 freed
free: ; 2 freed
-- on PHP 5
roots: zval: array(1) purple 1; 0 freed
mark: zval: array(1) grey 0; 0 freed
scan: zval: array(1) white 0; 0 freed
gather: zval: array(1) black 2; 0 freed
free: ; 1 freed
