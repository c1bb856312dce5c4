--TEST--
The slow copies in cases/ are counted as their docblocks say
--INI--
zvalscope.trace_copies=1
--FILE--
<?php
foreach (glob(__DIR__ . '/../cases/copy-*.php') as $case) {
    ZvalScope\start_copy_trace();
    require $case;
    echo basename($case), "\n";
    foreach (ZvalScope\stop_copy_trace()->sites as $site) {
        echo "  line $site->line in $site->function: $site->count $site->kind copies, $site->elements elements, ";
        echo "$site->cause, $site->sharedWith", $site->isQuadratic ? ', quadratic' : '', "\n";
    }
}
--EXPECT--
copy-end-on-argument.php
  line 10 in newest: 50 array copies, 50000 elements, end(), $readings
copy-magic-get-set.php
  line 26 in {main}: 50 array copies, 51225 elements, element write, Record->fields['tags'], quadratic
copy-none-read-only.php
copy-shared-string.php
  line 18 in Journal::write: 50 string copies, 5012250 elements, .=, Journal->rollback, quadratic
copy-wither.php
  line 15 in Basket::withItem: 50 array copies, 51225 elements, element write, Basket->items, quadratic
