/**
 * What one user's or item's vector x minimises, given the other side's vectors y. With k the row's count of ratings
 * (for implicit feedback, of positive ones), the penalty is (ridge + regParam · k) |x|², and the rest is
 *
 *   explicit:  Σ (rating - x·y)² over the row's ratings
 *   implicit:  Σ (1 + alpha |rating|) (liked - x·y)² over the whole other side, where liked is 1 if the rating is positive
 *   binary:    implicit, with every rating taken as 1
 *
 * Methods: Zhou and others, 2008; Hu, Koren and Volinsky, 2008.
 */
export interface Objective {
  feedback: 'explicit' | 'implicit' | 'binary';
  alpha: number;
  regParam: number;
  ridge: number;
  nonnegative: boolean;
}
