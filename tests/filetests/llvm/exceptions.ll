; RUN: opt --passes strip
@type = external constant ptr
declare i32 @routine(...)
declare i32 @work(i32)
declare void @llvm.donothing()
declare i32 @llvm.eh.typeid.for.p0(ptr)

define i32 @catches(i32 %x) personality ptr @routine {
entry:
  %first = invoke i32 @work(i32 %x)
          to label %second unwind label %pad
second:
  %result = invoke i32 @work(i32 %first)
          to label %idle unwind label %pad
idle:
  invoke void @llvm.donothing() to label %done unwind label %pad
pad:
  %stage = phi i32 [ 0, %entry ], [ %first, %second ], [ 2, %idle ]
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr @type
          filter [1 x ptr] [ptr @type]
          filter [0 x ptr] zeroinitializer
          catch ptr null
  %selector = extractvalue { ptr, i32 } %caught, 1
  %wanted = call i32 @llvm.eh.typeid.for.p0(ptr @type)
  %matches = icmp eq i32 %selector, %wanted
  br i1 %matches, label %done, label %onward
onward:
  resume { ptr, i32 } %caught
done:
  %answer = phi i32 [ %result, %idle ], [ %stage, %pad ]
  ret i32 %answer
}
;> function @catches(v0: i32) -> i32 {
;> b0:
;>     try b1, b5(0) [personality @routine, catch @type, filter(@type), filter(), catch any, cleanup]
;> b1:
;>     v1 = call @work(v0) [guarded]
;>     jump b2
;> b2:
;>     try b3, b5(v1) [personality @routine, catch @type, filter(@type), filter(), catch any, cleanup]
;> b3:
;>     v2 = call @work(v1) [guarded]
;>     jump b4
;> b4:
;>     jump b7(v2)
;> b5(v3: i32): [cold]
;>     v4 = make.t0 @type
;>     v5 = make.t1
;>     v6 = exception
;>     v7 = selector
;>     v8 = make.t2 v6, v7
;>     v9 = selector_of @type
;>     v10 = eq v7, v9
;>     branch v10, b7(v3), b6
;> b6:
;>     resume v6
;> b7(v11: i32):
;>     return v11
;> }
;> type t0 = [1 x ptr]
;> type t1 = [0 x ptr]
;> type t2 = {ptr, i32}
;>
;> import @type
;> import @routine
;> import @work(i32) -> i32
