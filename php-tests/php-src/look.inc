<?php
// Prepended to a script that declares ticks. With LOOK=1, every statement is followed by a look at everything.

register_tick_function(static function (): void {
    if (getenv('LOOK') === '1') {
        $snapshot = ZvalScope\snapshot();
        $texts = [(string) $snapshot, ...array_map(strval(...), $snapshot->cycles())];
        foreach ($snapshot->largest(3) as $node) {
            $texts[] = implode("\n", $node->holders());
        }
    }
});
